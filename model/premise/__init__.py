"""PREMISE (Han, Chen and Poria): a review is scored by how well its parts match the product's."""
