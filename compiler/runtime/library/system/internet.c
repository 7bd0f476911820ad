/* Internet addresses as text, and the network's byte order. */
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "system.h"

uint32_t(htonl)(uint32_t value) { return htonl(value); }
uint32_t(ntohl)(uint32_t value) { return ntohl(value); }
uint16_t(htons)(uint16_t value) { return htons(value); }
uint16_t(ntohs)(uint16_t value) { return ntohs(value); }

int inet_pton(int family, const char *text, void *address) {
    if (family != AF_INET) return posix_result(-EAFNOSUPPORT);
    byte bytes[4];
    for (int i = 0; i < 4; i++) {
        const char *start = text;
        unsigned value = 0;
        while (digit_value(*text) < 10 && value < 256) value = 10 * value + *text++ - '0';
        if (text == start || value > 255 || (*start == '0' && text > start + 1)) return 0;
        if (*text++ != (i < 3 ? '.' : 0)) return 0;
        bytes[i] = value;
    }
    memcpy(address, bytes, sizeof bytes);
    return 1;
}

const char *inet_ntop(int family, const void *address, char *text, socklen_t size) {
    const byte *bytes = address;
    if (family != AF_INET) return errno = EAFNOSUPPORT, NULL;
    size_t length = snprintf(text, size, "%d.%d.%d.%d", bytes[0], bytes[1], bytes[2], bytes[3]);
    return length < size ? text : (errno = ENOSPC, NULL);
}

in_addr_t inet_addr(const char *text) {
    in_addr_t address;
    return inet_pton(AF_INET, text, &address) ? address : INADDR_NONE;
}

char *inet_ntoa(struct in_addr address) {
    static char text[INET_ADDRSTRLEN];
    return (char *)inet_ntop(AF_INET, &address, text, sizeof text);
}
