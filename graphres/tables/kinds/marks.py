"""The marks in a value's normal form. A normal form is words of letters and digits, with these between them.

Every mark is a byte below `0`, so a kernel tells marks from letters with one test.
"""

#: Ends a field of a row, and an item of a field, such as one alias of several.
FIELD_END, ITEM_END = "\t", "/"
#: The words after it are the value's second part, a surname or a house number, until `FIRST_PART`.
SECOND_PART, FIRST_PART = "+", "*"
#: Around an aside, as in "Nashville (film)".
ASIDE, ASIDE_END = "(", ")"
#: Anywhere in a person's name, for a title that tells the sex.
MAN, WOMAN = "'", ","
#: Before one word, to say what form it has.
DECIMAL, QUANTITY, COLOUR, SIZE, QUALIFIER, FLAT, LEGAL_FORM, FILLER = ".", "$", "%", "!", '"', "#", "&", "-"
