"""People, invitations, pools and the NDA."""
