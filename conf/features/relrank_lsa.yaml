# RelRank's two matrices where there is no corpus: lsa and unibi.
_target_: screensim.simulator.features.lsa.RelRankLsa
dimensions: 100
