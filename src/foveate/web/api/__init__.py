"""The console's calls. Each hands over to the code that the command line uses too."""
