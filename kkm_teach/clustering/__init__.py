"""KernelKMeans: one loop, and several ways of multiplying by K."""
