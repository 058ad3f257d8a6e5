"""A job's instructions and examples, as its managers revise them."""
