# Each weight is that block's share of the dot product of two records.
_target_: screensim.simulator.features.stems.StemsAndTopics
text: 0.65
title: 0.15
topics: 0.2
dimensions: 30
