# Every type, narrow memory, and data with addresses in it.
global u8 bytes[] = 200, 1, 2
global f64 half = 0.5
global names[] = &first, &second
global u8 first[] const = "first"
global u8 second[] const = "second"

function scale(f64 x, i64 n) -> f64 static
    y = to_f64 n
    y = x * y
    return y
end

function main()
    a = bytes[0]
    b = i8 bytes[0]
    c = b >>u 28
    d = b <u a
    call printf("%d %d %d %d\n", a, b, c, d)
    w = pair 1, 2
    w = w * 3
    h = high w
    r = call scale(half, w)
    call printf("%lld %d %.1f\n", w, h, r)
    p = names[4]
    call puts(p)
    return 0
end
