# Dense vectors from the review alone.
_target_: screensim.simulator.features.lsa.Lsa
dimensions: 100
