"""The command line: reads the settings once and builds everything."""
