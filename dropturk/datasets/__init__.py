"""Documents, their pages, the word crops cut from them, and labels."""
