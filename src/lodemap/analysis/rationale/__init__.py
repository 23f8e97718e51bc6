"""Why code is as it is: what its comments and its commits say."""
