#include "audit.h"

#include "probe.h"

#include <stdlib.h>
#include <string.h>

// One function or variable, and the objects that have it and that want it.
typedef struct {
    const char *text;
    Symbols definitions;
    const Object *caller;
} Account;

typedef struct {
    LIST(Account *) accounts;
    Map by_text;
    Map counts; // of each object's instances
} Ledger;

static Account *account_for(Ledger *ledger, const char *text) {
    Account *account = map_get(&ledger->by_text, text);
    if (!account) {
        map_put(&ledger->by_text, text, account = allocate(sizeof *account));
        account->text = text;
        PUSH(ledger->accounts, account);
    }
    return account;
}

static int *count_in(Ledger *ledger, const Object *object) {
    int *count = map_get(&ledger->counts, object->name);
    if (!count)
        map_put(&ledger->counts, object->name, count = allocate(sizeof *count));
    return count;
}

// A constructor has two symbols with one text, which count as one.
static void add_symbol(Ledger *ledger, const Symbol *symbol) {
    Account *account = account_for(ledger, symbol->text);
    Symbols *known = &account->definitions;
    if (symbol->state == WANTED) {
        account->caller = account->caller ? account->caller : symbol->object;
    } else if (known->count == 0 || known->items[known->count - 1].object != symbol->object) {
        PUSH(*known, *symbol);
        ++*count_in(ledger, symbol->object);
    }
}

static bool has_member_of(const char *class, Symbols symbols) {
    FOR_EACH (symbol, symbols)
        if (symbol->state != WANTED && starts_with(symbol->name, class) &&
            starts_with(symbol->name + strlen(class), "::"))
            return true;
    return false;
}

static int compare_accounts(const void *a, const void *b) {
    return strcmp((*(Account *const *)a)->text, (*(Account *const *)b)->text);
}

static Ledger ledger_of(Listing listing, Symbols symbols) {
    Ledger ledger = {0};
    FOR_EACH (symbol, symbols)
        if (belongs_to_any(symbol, listing.templates))
            add_symbol(&ledger, symbol);
    FOR_EACH (text, listing.functions)
        account_for(&ledger, *text);
    FOR_EACH (class, listing.classes)
        if (!has_member_of(*class, symbols))
            account_for(&ledger, *class);
    if (ledger.accounts.count > 0)
        qsort(ledger.accounts.items, ledger.accounts.count, sizeof(Account *), compare_accounts);
    return ledger;
}

// A kernel has no symbol on the host, so an object's bytes are shared out among its instances.
static void print_sizes(Ledger *ledger) {
    printf("%10s %10s  instance\n", "host bytes", "with GPU's");
    FOR_EACH (account, ledger->accounts) {
        const Symbol *first = (*account)->definitions.items;
        if (first)
            printf("%10ld %10ld  %s\n", first->bytes,
                   first->object->bytes / *count_in(ledger, first->object), first->text);
    }
}

// Returns whether it is there.
static bool print_faults(const Account *account) {
    Strings objects = {0};
    FOR_EACH (definition, account->definitions)
        PUSH(objects, definition->object->name);
    if (objects.count == 0)
        printf("missing: %s, which %s\n", account->text,
               account->caller ? format("%s calls", account->caller->name) : "the list has");
    if (objects.count > 1)
        printf("compiled more than once: %s, in %s\n", account->text, join(objects, " and "));
    if (objects.count > 0 && !account->caller)
        printf("never called: %s\n", account->text);
    return objects.count > 0;
}

bool audit(const Library *library, Strings objects) {
    Symbols symbols = read_symbols(objects);
    Listing listing = {0};
    FOR_EACH (op, library->templates)
        FOR_EACH (entry, op->entries)
            add_to_listing(&listing, entry, library);
    Ledger ledger = ledger_of(listing, symbols);
    print_sizes(&ledger);
    bool is_whole = true;
    FOR_EACH (account, ledger.accounts)
        is_whole &= print_faults(*account);
    return is_whole;
}
