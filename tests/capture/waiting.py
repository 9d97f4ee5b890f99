import time


def wait_until(condition, timeout=60):
    """Returns the condition's value once it is true. The timeout is only there to end a test that has failed."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value
