"""What the detector network says about each 2x2 block of a page."""

STRIDE = 2

CORE = 0  # logit: in the band along the middle of a run of words
WORD = 1  # logit: in a word rather than between two
SIZE = 2  # log of the text's height over `USUAL_HEIGHT`
COS, SIN = 3, 4  # the direction it reads in
CHANNELS = 5

USUAL_HEIGHT = 16
# The band's share of the text's height: thin enough to keep tightly set lines apart.
CORE_SHARE = 0.44
