# An opening bracket brings its closing one.
bind \{ 'commandline -i "{}"' backward-char
bind \( 'commandline -i "()"' backward-char
