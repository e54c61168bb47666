"""The tables of descriptors and rankers, and a folder for each method that has descriptors of its own."""
