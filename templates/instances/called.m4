// The address of the overload that has this type, whether or not it is a member.
template <class Function> constexpr Function *opgen_address(Function *function) {
    return function;
}
template <class Function, class Owner>
constexpr Function Owner::*opgen_address(Function Owner::*member) {
    return member;
}
template <class Type> Type opgen_value();
