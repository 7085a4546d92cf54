"""Risk, reasons and flags; the saved model, its backtest and its drift."""
