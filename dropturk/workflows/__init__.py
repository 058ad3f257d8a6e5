"""Operations that span apps."""
