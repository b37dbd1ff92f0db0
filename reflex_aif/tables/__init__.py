"""Tables with a row a trial, as laboratories keep them."""
