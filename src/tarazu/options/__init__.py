"""The options: what each takes, and which are at odds. Only the entry points and `verbs` see them."""
