# The first example of the manual.
function gcd(a, b)
top:
    if b == 0 goto done
    r = a % b
    a = b
    b = r
    goto top
done:
    return a
end

function main()
    param 1071
    param 462
    g = call gcd, 2
    call printf("%d\n", g)
    return 0
end
