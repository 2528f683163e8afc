"""`ebm.partition`: estimators of log Z and the entropy beside the exact answer."""
