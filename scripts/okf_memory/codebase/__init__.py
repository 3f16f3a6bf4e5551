"""The source files beside a bundle, as refs see them."""
