"""Tables found on real pages, and how fast, beside img2table."""
