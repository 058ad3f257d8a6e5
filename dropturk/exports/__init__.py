"""Labels on their way out, as immutable snapshots, and on their way in."""
