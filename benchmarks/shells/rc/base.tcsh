set prompt='me@box% ' history=100
