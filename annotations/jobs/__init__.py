"""Background work. The job table is the truth, and the broker only a doorbell."""
