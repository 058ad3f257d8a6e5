"""Outside crowds: MTurk, Prolific and open links."""
