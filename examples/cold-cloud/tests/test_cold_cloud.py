from cold_cloud import ColdCloud, Hold, Polynomial

import zoo.testing


def test_contracts():
    zoo.testing.check_features(ColdCloud)
    zoo.testing.check_estimator(Polynomial)
    zoo.testing.check_smoother(Hold)
