# A switch, a computed goto, a loop with two ways in, and a million tail calls.
function even(n) separate static
    if n == 0 goto yes
    n = n - 1
    tailcall odd(n)
yes:
    return 1
end

function odd(n) separate static
    if n == 0 goto no
    n = n - 1
    tailcall even(n)
no:
    return 0
end

function classify(n)
    switch n, 0: none, 1 to 3: few
    p = &many
    goto *p
none:
    return 10
few:
    return 20
label many:
    return 30
end

function tangle(n)
    sum = 0
    t = n & 1
    if t goto second
first:
    sum = sum + n
second:
    n = n - 1
    if n > 0 goto first
    return sum
end

function main()
    a = call classify(0)
    b = call classify(3)
    c = call classify(4)
    d = call tangle(5)
    e = call tangle(6)
    f = call even(1000001)
    call printf("%d %d %d %d %d %d\n", a, b, c, d, e, f)
    return 0
end
