import numpy as np
import pytest
from scipy import sparse


@pytest.fixture(scope="session")
def make_counts():
    """Synthetic term counts of uneven length, with empty and repeated rows, and their signs."""

    def make(seed, n=120, n_terms=150, prevalence=0.2):
        rng = np.random.default_rng(seed)
        signs = np.where(rng.random(n) < prevalence, 1, -1).astype(np.int8)
        signs[:2] = 1, -1
        rates = 3 / np.arange(1, n_terms + 1) * rng.uniform(0.3, 3, (n, 1))
        rates[signs > 0, 10:25] *= 3
        counts = rng.poisson(rates).astype(np.float32)
        counts[[4, 5, 6]] = 0
        counts[[8, n - 1]] = counts[7]
        return sparse.csr_array(counts), signs

    return make
