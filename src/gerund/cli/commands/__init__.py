"""One module a command. Each imports the API inside its function, to keep --help quick."""
