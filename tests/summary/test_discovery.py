import numpy as np

from screensim.simulator.summary.discovery import discovery_times


def test_a_start_is_left_out_and_a_record_that_was_never_shown_has_no_mean():
    orders = [np.array(one, np.int32) for one in ([2, 0, 5, 1, 7], [5, 0, 1, 3, 2])]
    times = discovery_times(np.array([2, 5, 7]), orders, [2, 2], 10)
    expected = {
        "time_to_discovery": [3, 1, np.nan],
        "time_to_discovery_min": [3, 1, 3],
        "time_to_discovery_max": [3, 1, np.nan],
        "share_to_discovery": [3 / 8, 1 / 8, np.nan],
        "n_replays": [1, 1, 2],
        "n_never_shown": [0, 0, 1],
    }
    np.testing.assert_equal(times, expected)
