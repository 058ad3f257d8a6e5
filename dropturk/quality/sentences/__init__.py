"""Consensus on answers of many words.

A weighted vote at each word gives a draft (`drafts`). Every answer then proposes the changes that
would bring the draft closer to it (`changes`), and a small fitted network picks those likely to
remove an error (`editor`). It sees no words, only measures of them, so it knows no language.
"""
