"""Words that several documents share."""

NOT_SEEN = (
    "No quotation: the copy of the notes that was checked lacks this passage. The claim follows a summary of "
    "it, so compare it with the original."
)
