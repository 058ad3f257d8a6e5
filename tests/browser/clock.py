import time


def stop_clock(page):
    """Before the page loads. Its timers then fire only when the test moves the clock on."""
    now = time.time()
    page.clock.install(time=now - 3600)  # It runs until it is paused, and cannot go back.
    page.clock.pause_at(now)
