"""The function that answers each request, in the module of the same name as its request's."""
