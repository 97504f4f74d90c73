"""Every sentence that tarazu says, in each language, and the code that fills in their blanks."""
