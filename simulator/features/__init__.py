"""Turning titles and abstracts into matrices."""

from screensim.simulator.features.combined import Combined
from screensim.simulator.features.embeddings import LargeEmbeddings, SentenceEmbeddings
from screensim.simulator.features.lsa import Lsa
from screensim.simulator.features.matrix_file import MatrixFile
from screensim.simulator.features.terms import Tfidf, UniBi
from screensim.simulator.features.word2vec import Word2Vec, similar_words
from screensim.simulator.features.words import Words

__all__ = [
    "Combined",
    "LargeEmbeddings",
    "Lsa",
    "MatrixFile",
    "SentenceEmbeddings",
    "Tfidf",
    "UniBi",
    "Word2Vec",
    "Words",
    "similar_words",
]
