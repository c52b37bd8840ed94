"""From a question and a traceback to ranked places."""
