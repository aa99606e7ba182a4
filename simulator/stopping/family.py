"""The family of protocols that the shipped calibration holds for."""

from screensim.simulator.replay.protocol import Protocol
from screensim.strategies.plugins import is_built_in
from screensim.strategies.queries import Certainty, Mixture, Recorded


def outside_family(protocol: Protocol, n_relevant: int, n_irrelevant: int) -> str:
    """Why the calibration does not hold for this protocol and these start records, or ""."""
    query = protocol.query or Certainty()
    known_query = is_built_in(query) and isinstance(query, Mixture | Recorded)
    limits = {
        "batch": (protocol.batch, 100),
        "batch_growth": (protocol.batch_growth, 0.5),
        "lag": (protocol.lag, 10),
        "query.uncertainty": (getattr(query, "uncertainty", 0) if known_query else 0, 0.25),
    }
    causes = [
        f"{key}={own:g}, only up to {most}" for key, (own, most) in limits.items() if own > most
    ]
    others = {
        f"a start of {n_relevant:,} relevant and {n_irrelevant:,} irrelevant records, only up to "
        "10 and 100": n_relevant > 10 or n_irrelevant > 100,
        f"the query {type(query).__name__}": not known_query,
        "an outlier filter": protocol.outliers is not None,
        "screener mistakes": protocol.miss_rate or protocol.false_alarm_rate,
        # `each_relevant` makes the very starts that a draw chooses among.
        **{key: key != "start.each_relevant" for key in protocol.designs},
    }
    causes += [cause for cause, applies in others.items() if applies]
    return "; ".join(f"not calibrated for {cause}" for cause in causes)


def follows_method(protocol: Protocol) -> bool:
    """Whether the order is enough the method's own work for the method's own threshold."""
    query = protocol.query or Certainty()
    mostly_certain = isinstance(query, Mixture) and query.uncertainty + query.random <= 0.1
    return mostly_certain and protocol.batch_growth <= 0.1
