"""Does 95% mean 95%? Simulations on synthetic data, through tarazu's public interface."""
