    using opgen_arguments = opgen::group<ROLE_TYPES>;

    static OPGEN_INLINE void opgen_body(PARAMETERS) {
        {
CODE;
RESUME
        }
    }
