"""Templates, and the JavaScript sandbox behind them."""
