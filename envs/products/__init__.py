"""Three complete applications, and the tasks that are made from them by subtraction."""
