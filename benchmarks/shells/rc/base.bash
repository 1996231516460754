PS1='me@box$ '
