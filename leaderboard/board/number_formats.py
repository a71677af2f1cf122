"""Write a board's figures, in the same way on its pages and in its exported tables."""


def _figure(value: float, pattern: str) -> str:
    return f"{value:.2e}" if abs(value) >= 1e15 else pattern.format(value)


def tenths(value: float) -> str:
    return _figure(value, "{:,.1f}")


def metric_figure(value: float, unit: str) -> str:
    return _figure(value, "{:,.1f}" if unit == "%" else "{:,.2f}")


def whole(value: float) -> str:
    return _figure(value, "{:,.0f}")


def signed(value: float) -> str:
    return f"{value:+.1f}".replace("-", "−")


def latency(value: float) -> str:
    """Keep two digits of a time under a second, which tenths would round to almost nothing."""
    return _figure(value, "{:#.2g}" if 0.001 <= value < 0.995 else "{:,.1f}")


def dollars(value: float) -> str:
    return _figure(value, "${:,.2f}")
