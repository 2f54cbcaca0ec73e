"""Text to vectors or votes: frozen and fine-tuned encoders, word vectors, the teacher."""
