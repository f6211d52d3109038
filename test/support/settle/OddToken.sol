// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// A token whose departures from ERC-20 can be switched on after its pools and jobs exist.
contract OddToken {
    enum Quirk { None, Fee, FeeOnTop, ReturnsNothing, ReturnsFalse, CallsBack, KeepsAllowance }

    uint8 public constant decimals = 18;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    Quirk public quirk;
    address private target;
    bytes private payload;
    bool private transient calling;
    /// How many calls back were tried, and how many of them succeeded.
    uint256 public callsTried;
    uint256 public callsAccepted;

    function setQuirk(Quirk quirk_) external {
        quirk = quirk_;
    }

    function setCallback(address target_, bytes calldata payload_) external {
        (quirk, target, payload) = (Quirk.CallsBack, target_, payload_);
    }

    function mint(address to, uint256 amount) external {
        balanceOf[to] += amount;
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        return _succeed();
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        return quirk != Quirk.ReturnsFalse && _move(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        if (quirk == Quirk.ReturnsFalse) return false;
        uint256 left = allowance[from][msg.sender] - amount;
        if (quirk != Quirk.KeepsAllowance) allowance[from][msg.sender] = left;
        return _move(from, to, amount);
    }

    function _move(address from, address to, uint256 amount) private returns (bool) {
        balanceOf[from] -= quirk == Quirk.FeeOnTop ? amount + amount / 20 : amount;
        balanceOf[to] += quirk == Quirk.Fee ? amount - amount / 20 : amount;
        if (quirk == Quirk.CallsBack && !calling) {
            calling = true;
            (bool accepted,) = target.call(payload);
            calling = false;
            callsTried++;
            if (accepted) callsAccepted++;
        }
        return _succeed();
    }

    function _succeed() private view returns (bool) {
        if (quirk == Quirk.ReturnsNothing) assembly { return(0, 0) }
        return true;
    }
}

/// ERC-8056, found by its interface id.
contract ScaledByInterface is OddToken {
    function supportsInterface(bytes4 id) external pure returns (bool) {
        return id == 0xa60bf13d || id == 0x01ffc9a7;
    }
}

/// ERC-8056, found by its multiplier alone.
contract ScaledByMultiplier is OddToken {
    uint256 public constant uiMultiplier = 2e18;
}
