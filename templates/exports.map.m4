{
    global: PREFIX()_*;
    local: *;
};
