"""Normal forms. To have one, an expression must be evidently defined, so they settle definedness too."""
