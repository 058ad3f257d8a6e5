"""Labels from people's files, in three steps: match them to images, plan, and apply the plans.

Only the last writes, so a preview is the first two. Importing the same files again changes nothing.
"""
