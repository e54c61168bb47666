"""The steps by which `geometry.recognise` finds features, one module for each family of them."""
