$PROMPT = 'me@box@ '
